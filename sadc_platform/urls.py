from django.urls import include, path

from apps.web.site_admin import site

urlpatterns = [path("api/v1/", include("apps.api.urls")), path("admin/", site.urls), path("", include("apps.web.urls"))]
handler500 = "apps.web.outages.server_error"
