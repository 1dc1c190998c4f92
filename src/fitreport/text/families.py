"""The words for each family of model."""

from dataclasses import dataclass

from fitreport.model.families import Family


@dataclass(frozen=True)
class FamilyWords:
    method: str
    plain_shape: str = "curve of constant percentage change"
    scale: str = "log"  # of the coefficients
    ratio: str = "Ratio"  # what a coefficient is once its log is turned back
    fitting: str = "fitted by quasi-likelihood"


_LOGISTIC = "plain logistic curve", "log odds", "Odds ratio"
_LIKELIHOOD = "fitted by maximum likelihood"
_QR = "fitted through a QR factorisation of centred and scaled columns"
_WORDS = {
    "gaussian": FamilyWords("least squares", "straight line", "", "", _QR),
    "linear chances": FamilyWords("least squares on the chance", "straight line", "", "", _QR),
    "outcomes": FamilyWords("logistic regression", *_LOGISTIC, _LIKELIHOOD),
    "trials": FamilyWords("logistic regression", *_LOGISTIC, _LIKELIHOOD),
    "shares": FamilyWords("logistic regression for shares", *_LOGISTIC),
    "percents": FamilyWords("logistic regression for percentages", *_LOGISTIC),
    "counts": FamilyWords("Poisson regression", ratio="Rate ratio", fitting=_LIKELIHOOD),
    "durations": FamilyWords(
        "regression of the event's rate",
        ratio="Rate ratio",
        fitting="fitted as counts over time at risk with a free baseline, which gives Cox's ratios",
    ),
    "amounts": FamilyWords("gamma regression with a log link"),
    "amounts with zeros": FamilyWords("Poisson regression for amounts"),
}


def family_words(family: Family) -> FamilyWords:
    return _WORDS[family.key]
