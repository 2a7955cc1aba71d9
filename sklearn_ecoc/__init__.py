"""Multi-class classification with output codes, for scikit-learn."""

from . import _persistence, codes, decoding, descriptive, inspection, metrics
from ._classifiers.blended import BlendedClassifier
from ._classifiers.calibrated import CalibratedCodeClassifier
from ._classifiers.coupled import CoupledProbaClassifier
from ._classifiers.coverage_count import CoverageCountProbaClassifier
from ._classifiers.loss_decoded import LossDecodedClassifier
from ._classifiers.output_code import OutputCodeClassifier
from ._classifiers.stacked import StackedCodeClassifier
from ._classifiers.subclass import SubclassCodeClassifier
from ._decisions.abstaining import AbstainingClassifier
from ._decisions.minimum_cost import MinimumCostClassifier
from ._decisions.reweighted import ReweightedArgmax
from ._tables.table_encoder import TableEncoder

__version__ = "0.4.0"

__all__ = [
    "AbstainingClassifier",
    "BlendedClassifier",
    "CalibratedCodeClassifier",
    "CoupledProbaClassifier",
    "CoverageCountProbaClassifier",
    "LossDecodedClassifier",
    "MinimumCostClassifier",
    "OutputCodeClassifier",
    "ReweightedArgmax",
    "StackedCodeClassifier",
    "SubclassCodeClassifier",
    "TableEncoder",
    "codes",
    "decoding",
    "descriptive",
    "inspection",
    "metrics",
]

_persistence.register_old_names()
