"""Settings of the API and of sign-in throttling."""

from datetime import timedelta

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "slopeasset.accounts.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["slopeasset.accounts.api.permissions.IsOfTheAgency"],
    "DEFAULT_THROTTLE_CLASSES": ["slopeasset.common.api.limits.UserThrottle"],
    "DEFAULT_PARSER_CLASSES": ["slopeasset.common.api.limits.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["slopeasset.common.api.filtersets.FilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "slopeasset.common.api.pagination.CursorPagination",
    "DEFAULT_SCHEMA_CLASS": "slopeasset.common.api.schema.AutoSchema",
    # Its answer to OPTIONS would list the choices of related fields.
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "slopeasset.common.api.errors.answer_error",
    "COERCE_DECIMAL_TO_STRING": False,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "slopeasset API",
    "DESCRIPTION": "The slope register, its inspections and its scores. Send `Authorization: Token …`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_PERMISSIONS": ["slopeasset.accounts.api.permissions.IsOfTheAgency"],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay where they are used, so two kinds of `status` need no names to tell them apart.
    "POSTPROCESSING_HOOKS": [],
    "GET_LIB_DOC_EXCLUDES": "slopeasset.common.api.schema.undescribed_classes",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "docExpansion": "none", "validatorUrl": None},
}

API_REQUESTS_PER_MINUTE = 6000
# Bounds a JSON body or a form. Uploaded files have limits of their own.
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 1024 * 1024

# Locking the pair, and only for a while, lets the rest of an office keep signing in.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_CALLABLE = "slopeasset.accounts.views.locked_out"
AXES_HANDLER = "slopeasset.accounts.lockout.Handler"
AXES_CLIENT_IP_CALLABLE = "slopeasset.accounts.lockout.address_of"
AXES_ENABLE_ADMIN = False
