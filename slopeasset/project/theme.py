"""Settings of the admin theme."""

from django.templatetags.static import static

UNFOLD = {
    "SITE_TITLE": "slopeasset",
    "SITE_HEADER": "slopeasset",
    "SITE_SYMBOL": "landslide",
    "SITE_URL": None,
    "SHOW_LANGUAGES": True,
    "DASHBOARD_CALLBACK": "desk.views.dashboard.add_dashboard",
    "STYLES": [lambda request: static("slopeasset/admin.css")],
    "SCRIPTS": [lambda request: static("slopeasset/admin.js")],
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": lambda request: static("slopeasset/icon.svg")}],
    "SIDEBAR": {"navigation": "slopeasset.common.admin.navigation.sidebar"},
    "COLORS": {
        # Blue, because green, amber and red are kept for grades and risk.
        "primary": {
            "50": "#eef6fc",
            "100": "#d9ebf8",
            "200": "#b5d7f0",
            "300": "#84bbe4",
            "400": "#69abdc",
            "500": "#4f9ad3",  # the dark theme writes in this, so it must be light enough to read there
            "600": "#1d649f",
            "700": "#195181",
            "800": "#19456b",
            "900": "#1a3b59",
            "950": "#11263b",
        }
    },
}
