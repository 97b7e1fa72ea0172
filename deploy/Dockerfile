# Build from the repository's root: docker build -f deploy/Dockerfile -t planharden .
FROM python:3.13-slim-trixie AS build
# bedrock, vertex or openai, to add that provider's libraries.
ARG EXTRA=""
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY deploy/requirements*.lock deploy/
RUN python3 -m venv /opt/planharden \
    && /opt/planharden/bin/pip install -r "deploy/requirements${EXTRA:+-$EXTRA}.lock"
COPY pyproject.toml README.md app.yml ./
COPY critics critics
COPY templates templates
COPY src src
RUN /opt/planharden/bin/pip install --no-deps .

FROM python:3.13-slim-trixie
# Debian keeps only the newest build of git, so a pinned version would stop installing.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin planharden \
    && install -d -o planharden -g planharden -m 0700 /data
COPY --from=build /opt/planharden /opt/planharden
ENV PATH=/opt/planharden/bin:$PATH PLANHARDEN_DATA_DIR=/data PYTHONUNBUFFERED=1
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
# http.client, since urllib would send this through the operator's proxy.
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python3", "-I", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=4); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["planharden"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
