from django.urls import include, path

urlpatterns = [path("api/v1/", include("apps.api.urls")), path("", include("apps.web.urls"))]
