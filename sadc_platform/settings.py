"""Django's settings. What an operator can change comes from the environment: see `docs/operating.md`."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF

from sadc_platform import backing_services, exposure, limits
from sadc_platform.data_folder import data_folder, secret_key
from sadc_platform.engine.errors import BadInputError

# Lets classes such as ModelForm[Match] carry their types at run time.
django_stubs_ext.monkeypatch()

_env = environ.Env()
_PACKAGE = Path(__file__).parent

DATA_DIR = data_folder()
SCRATCH_DIR = DATA_DIR / "scratch"
QUEUE_DIR = DATA_DIR / "queue"
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
COPIES_DIR = DATA_DIR / "copies"
LOCKS_DIR = DATA_DIR / "locks"
for _folder in (SCRATCH_DIR, QUEUE_DIR, MEDIA_ROOT, FILE_UPLOAD_TEMP_DIR, COPIES_DIR, LOCKS_DIR):
    _folder.mkdir(mode=0o700, exist_ok=True)

DATABASES = {"default": backing_services.database(DATA_DIR)}
REDIS_URL = backing_services.redis_url()
S3_URL = backing_services.bucket_url()

MAX_FILE_BYTES = limits.max_file_bytes(in_a_bucket=bool(S3_URL))
MAX_MATCH_SECONDS = limits.max_match_seconds()
MAX_DECODING_BYTES = limits.max_decoding_bytes()
WEB_PROCESSES = limits.web_processes()
TEAM_QUOTA_BYTES = limits.team_quota_bytes()

DEBUG = False
SECRET_KEY = secret_key(DATA_DIR)

# `sadc serve` fills in both of these from its --host and --port, unless the operator has.
PUBLIC_URL: str = _env.str("SADC_PUBLIC_URL", "http://127.0.0.1:8000").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
    raise BadInputError(f"SADC_PUBLIC_URL must look like https://sadc.example.org, and is {PUBLIC_URL!r}.")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _public.hostname, *_env.list("SADC_ALLOWED_HOSTS", default=[])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
# Browsers share cookies between ports, so the default names would clash with other local sites.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "sadc_session", "sadc_csrf"
# Browsers log an error for this header over plain HTTP.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if SESSION_COOKIE_SECURE else None

PROXIES = ALLAUTH_TRUSTED_PROXY_COUNT = exposure.proxy_count()
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if PROXIES else None
# Unless a proxy is trusted to say which scheme was used, a redirect to HTTPS could go round for ever.
SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = bool(PROXIES) and SESSION_COOKIE_SECURE
SECURE_SSL_HOST = _public.netloc
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
# Browsers' HSTS preload list takes whole domains and is slow to leave, so joining it is for the domain's owner.
SILENCED_SYSTEM_CHECKS = ["security.W021"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        # QR codes and training curves come inside their pages.
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

IS_SIGN_UP_OPEN = exposure.is_sign_up_open()
METRICS_TOKEN = exposure.metrics_token()

INSTALLED_APPS = [
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_htmx",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "apps.accounts",
    "apps.jobs",
    "apps.matches",
    "apps.detection",
    "apps.annotations",
    "apps.training",
    "apps.highlights",
    "apps.web",
    "apps.api",
]

MIDDLEWARE = [
    "csp.middleware.CSPMiddleware",
    "apps.web.proxies.drop_untrusted_forwarding",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "apps.web.upload_limit.limit_form_uploads",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "apps.web.access.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

ROOT_URLCONF = "sadc_platform.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package; a checkout has them beside it.
        "DIRS": [_PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "apps.web.teams.navigation",
            ],
            "builtins": ["django.templatetags.static", "apps.web.templatetags.sadc"],
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Rate limits are counted here, so every web process must see the same cache.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "passing": backing_services.passing_cache(),
}

API_REQUESTS_PER_MINUTE = limits.api_requests_per_minute()
WEBHOOK_NETWORKS = limits.webhook_networks()
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["apps.api.access.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["apps.api.access.HasToken"],
    "DEFAULT_THROTTLE_CLASSES": ["apps.api.access.Throttle"],
    "DEFAULT_PARSER_CLASSES": ["apps.api.bodies.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "apps.api.bodies.OneAnswer",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "apps.api.pagination.KeysetPagination",
    "DEFAULT_SCHEMA_CLASS": "apps.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "apps.api.errors.as_response",
    "URL_FORMAT_OVERRIDE": None,
    "NUM_PROXIES": PROXIES,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "SADC",
    "DESCRIPTION": "Find the moments that matter in a soccer match from its sound. Times are seconds into the match.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/logo.svg",
    "SWAGGER_UI_SETTINGS": {
        "deepLinking": True,
        "docExpansion": "none",
        "validatorUrl": None,
        # Its colours have too little contrast.
        "syntaxHighlight": False,
    },
    "POSTPROCESSING_HOOKS": ["apps.api.schema.describe_errors", "apps.api.schema.describe_resources"],
}

STATIC_URL = "static/"
STATICFILES_DIRS = [_PACKAGE / "static"]
WHITENOISE_USE_FINDERS = True
# File names carry no version, so browsers must ask whether they changed.
WHITENOISE_MAX_AGE = 0

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "apps.accounts.adapter.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "SADC: "
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_FORMS = {"reset_password_from_key": "apps.web.account_forms.ResetForm"}
ACCOUNT_RATE_LIMITS = {
    # A whole stand of fans can share one address.
    "join": "300/5m/ip",
    # Each new team brings a quota of its own.
    "new_team": "5/h/ip",
}

SENDS_EMAIL = bool(_env.str("SADC_EMAIL_URL", ""))
if SENDS_EMAIL:
    globals().update(_env.email_url("SADC_EMAIL_URL"))
else:
    EMAIL_BACKEND = "apps.accounts.adapter.TerminalEmailBackend"
DEFAULT_FROM_EMAIL = _env.str("SADC_EMAIL_FROM", "sadc@localhost")

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "sadc_platform.logs.JobFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "apps": {"level": limits.log_level()}},
}
