FROM python:3.11-slim-bookworm AS build
# "cpu" leaves out gigabytes of CUDA libraries. Empty takes torch's usual build, which has them.
ARG TORCH_BACKEND=cpu
ENV UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 VIRTUAL_ENV=/opt/toponymist
RUN pip install --no-cache-dir uv==0.14.0 && uv venv "$VIRTUAL_ENV"
WORKDIR /src
COPY requirements.txt .
RUN uv pip install ${TORCH_BACKEND:+"--torch-backend=$TORCH_BACKEND"} -r requirements.txt
COPY . .
RUN uv pip install --no-deps .

FROM python:3.11-slim-bookworm
# osmium's wheel links to the system's libexpat. Debian drops old versions, so it cannot be pinned.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends libexpat1 && rm -rf /var/lib/apt/lists/*
# Docker gives a new volume the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --home-dir /data --no-create-home toponymist \
    && install -d -m 700 -o toponymist -g toponymist /data /files /backups
COPY --from=build /opt/toponymist /opt/toponymist
ENV PATH=/opt/toponymist/bin:$PATH PYTHONUNBUFFERED=1 TOPONYMIST_HOME=/data TOPONYMIST_FILES=/files
USER 10001
WORKDIR /data
VOLUME ["/data", "/files"]
EXPOSE 8000
# The first start builds the offline gazetteer.
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=8)"]
CMD ["toponymist", "serve", "--host", "0.0.0.0"]
