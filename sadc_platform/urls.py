from django.urls import include, path

urlpatterns = [path("", include("apps.web.urls"))]
