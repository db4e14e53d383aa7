from django.urls import include, path

urlpatterns = [path("api/v1/", include("apps.api.urls")), path("", include("apps.web.urls"))]
handler500 = "apps.web.outages.server_error"
