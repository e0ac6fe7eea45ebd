"""Django's settings. All that can be changed comes from environment variables, which the manual lists."""

from datetime import timedelta
from importlib.metadata import version
from urllib.parse import urlsplit

from annotation.config import environment, logs, pretrained, services
from annotation.core.limits import UPLOAD_CHUNK_BYTES

DATA_DIR = environment.data_folder()
POOLS = environment.pools()
BACKUPS_DIR = environment.named_folder("LONGTAKE_BACKUPS")
FRONTEND_DIR = environment.shipped("frontend")
FIXTURES_DIR = environment.shipped("fixtures")
PUBLIC_URL = environment.public_url()
HTTPS = PUBLIC_URL.startswith("https:")
MODEL_URL, MODEL_NAME = environment.model_endpoint()
MODEL_KEY = environment.text("LONGTAKE_MODEL_KEY")
MODEL_FRAMES = environment.whole_number("LONGTAKE_MODEL_FRAMES", 8, 2, 64)
MODEL_TIMEOUT_S = environment.whole_number("LONGTAKE_MODEL_TIMEOUT", 600, 1, 3600)
MODEL_TOKENS = environment.whole_number("LONGTAKE_MODEL_TOKENS", 25_000, 16, 1_000_000)
PRETRAINED, PRETRAINED_OBSTACLE = pretrained.choose(DATA_DIR)
SEGMENTER, SEGMENTER_MODEL = environment.segmenter(PRETRAINED)
VLLM_URL = environment.text("LONGTAKE_VLLM_URL")
VLLM_KEY = environment.text("LONGTAKE_VLLM_KEY")
QWEN_RECIPE = environment.name_or_path("LONGTAKE_QWEN_RECIPE", "full")
TORCHRUN = environment.arguments("LONGTAKE_TORCHRUN")
BEHIND_NGINX = environment.one_of("LONGTAKE_BEHIND_NGINX", "0", "1") == "1"
JSON_LOGS = environment.one_of("LONGTAKE_LOG", "text", "json") == "json"
METRICS_TOKEN = environment.metrics_token()

DEBUG = False
SECRET_KEY = environment.secret_key(DATA_DIR)
ALLOWED_HOSTS = environment.LOOPBACK + (
    [environment.url_host(urlsplit(PUBLIC_URL).hostname or "")] if PUBLIC_URL else environment.own_hosts()
)
if BEHIND_NGINX:  # Prometheus asks each web process at its own address
    ALLOWED_HOSTS += environment.own_hosts()
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
CSRF_FAILURE_VIEW = "annotation.views.errors.csrf_failure"
# Cookies are shared between ports, so the usual names would clash with other tools on the same machine.
CSRF_COOKIE_NAME = "longtake_csrf"
SESSION_COOKIE_NAME = "longtake_session"
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = HTTPS
SECURE_SSL_REDIRECT = HTTPS
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc or None
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
# A day, so that a mistake soon expires. Browsers' preload lists accept no name with less than a year.
SECURE_HSTS_SECONDS = environment.whole_number("LONGTAKE_HSTS_SECONDS", 86_400, 0, 10**8) if HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if HTTPS else None  # browsers reject it on plain HTTP
DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = UPLOAD_CHUNK_BYTES
DATA_UPLOAD_MAX_NUMBER_FILES = None  # the size of a request bounds it

INSTALLED_APPS = [
    "annotation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "rest_framework",
]
MIDDLEWARE = [
    "annotation.views.jobs.request_log.observe",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotation.views.middleware.protective_headers",
    "annotation.views.middleware.plain_text_only",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotation.views.middleware.same_person",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotation.views.middleware.ErrorPages",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotation.config.urls"
APPEND_SLASH = False  # see views.errors.not_found
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [FRONTEND_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "annotation.templatetags.longtake",
            ],
        },
    }
]

DATABASES = {"default": services.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = services.redis_url()
BROKER_FILE = DATA_DIR / "broker.sqlite3"
TIME_ZONE = "UTC"
USE_I18N = False

MEDIA_IS_NAMED = bool(environment.text("LONGTAKE_MEDIA"))
STORAGES = {
    "default": services.media_store(DATA_DIR),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATICFILES_DIRS = [FRONTEND_DIR / "static"]
STATIC_URL = f"/static/{environment.content_hash(FRONTEND_DIR / 'static')}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 365 * 24 * 3600

AUTH_USER_MODEL = "annotation.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
# By name and address together, so that nobody can lock out a colleague who is at another computer.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "annotation.views.accounts.access.attempted_name"
AXES_LOCKOUT_CALLABLE = "annotation.views.errors.locked_out"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.api.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotation.api.base.explain",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Longtake",
    "VERSION": version("longtake"),
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "ENUM_NAME_OVERRIDES": {
        "Verdict": "annotation.models.boundaries.VERDICTS",
        "AssignmentState": "annotation.models.Assignment.State",
        "RunState": "annotation.models.TrainingRun.State",
        "ExportFormat": "annotation.actions.exports.registry.choices",
    },
}

LOGGING_CONFIG = "annotation.config.logs.configure"
LOGGING = logs.configuration(JSON_LOGS)
