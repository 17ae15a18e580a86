"""The look of the dashboard. Its fonts and icons ship with Streamlit, so no page loads anything from outside."""

from typing import Any

ACCENT = "#0b6b75"
INK = "#1c2a33"
MUTED = "#5d6b76"
FAINT = "#d9e0e4"

THEME: dict[str, Any] = {
    "theme.base": "light",
    "theme.primaryColor": ACCENT,
    "theme.linkColor": ACCENT,
    "theme.linkUnderline": False,
    "theme.textColor": INK,
    "theme.backgroundColor": "#ffffff",
    "theme.secondaryBackgroundColor": "#f3f6f7",
    "theme.borderColor": FAINT,
    "theme.showWidgetBorder": True,
    "theme.baseRadius": "0.5rem",
    "theme.headingFontSizes": ["2rem", "1.45rem", "1.2rem", "1.05rem"],
    "theme.headingFontWeights": [650, 600, 600, 600],
    "theme.paddingTop": "1.5rem",
    "theme.paddingBottom": "4rem",
}
