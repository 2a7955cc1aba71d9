"""
Whether to trust a model, and why it decides
============================================

:func:`~sklearn_ecoc.inspection.assess` judges a model on rows that it has not seen.
Here the loans have a feature that was filled in only after the outcome was known.
"""

# %%
import matplotlib.pyplot as plt
import pandas as pd

from sklearn_ecoc import BlendedClassifier
from sklearn_ecoc.inspection import ExplanationDisplay, assess

X = pd.read_csv("../loans.csv")
y = X.pop("outcome")
X["file"] = y.map({"default": "court", "late": "letter", "early": "shut"})

model = BlendedClassifier(random_state=0).fit(X[:400], y[:400])
print(*assess(model, X[400:], y[400:], random_state=0).findings)

# %%
# Without that leak, the figures are lower, and can be believed.
X = X.drop(columns="file")
model.fit(X[:400], y[:400])
assess(model, X[400:], y[400:], random_state=0)

# %%
# These are the reasons for one loan's prediction.
ExplanationDisplay.from_estimator(model, X[400:401])
plt.show()
