"""What the API's resources share. Each app's `api` package registers its own on `router`."""

from rest_framework.routers import DefaultRouter

router = DefaultRouter()
