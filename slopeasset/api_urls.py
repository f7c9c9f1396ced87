from django.utils.module_loading import autodiscover_modules

from slopeasset.rest import router

autodiscover_modules("api")

app_name = "api"
urlpatterns = router.urls
