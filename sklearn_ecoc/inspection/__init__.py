"""Judge a model, and see why it decides as it does."""

from ._assess import assess
from ._assessment import Assessment
from ._auc_display import AUCMatrixDisplay
from ._bias_variance import bias_variance_decomposition
from ._code_book_display import CodeBookDisplay
from ._column_report import column_report
from ._explain import explain_prediction
from ._explanation_display import ExplanationDisplay
from ._features import explain_features
from ._reliability_display import ReliabilityDisplay
from ._risk_coverage_display import RiskCoverageDisplay
from ._simplex_display import SimplexDisplay

__all__ = [
    "AUCMatrixDisplay",
    "Assessment",
    "CodeBookDisplay",
    "ExplanationDisplay",
    "ReliabilityDisplay",
    "RiskCoverageDisplay",
    "SimplexDisplay",
    "assess",
    "bias_variance_decomposition",
    "column_report",
    "explain_features",
    "explain_prediction",
]
