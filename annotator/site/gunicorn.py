"""Gunicorn's settings. There is no access log, as the path of a sign-in link is a secret."""

worker_class = "gthread"
threads = 4
preload_app = True
keepalive = 75
graceful_timeout = 5
loglevel = "warning"
control_socket_disable = True
