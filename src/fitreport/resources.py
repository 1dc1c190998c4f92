"""Where the bundled templates, fonts and sample are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# The wheel carries the templates inside the package; a checkout keeps them at its top level.
TEMPLATES = (
    _PACKAGE / "templates"
    if (_PACKAGE / "templates").is_dir()
    else _PACKAGE.parents[1] / "templates"
)
SAMPLE = _PACKAGE / "samples" / "tips.csv"

TYPEFACE = "Fitreport Sans"
FONTS = {
    400: TEMPLATES / "fonts" / "FitreportSans-Regular.ttf",
    700: TEMPLATES / "fonts" / "FitreportSans-Bold.ttf",
}
