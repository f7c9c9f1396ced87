"""Each app's `api` package registers its resources here."""

from rest_framework.routers import DefaultRouter

router = DefaultRouter()
# A code may end in something like ".json".
router.include_format_suffixes = False
