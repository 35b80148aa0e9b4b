# From the top of the clone: docker build --file deploy/Dockerfile --tag hustings .
FROM debian:trixie-slim AS python
# Debian's packages are not pinned, since its archive keeps only their latest fixes.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates libseccomp2 python3 tini \
    && rm -rf /var/lib/apt/lists/*


FROM python AS build
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /source

COPY deploy/requirements-build.txt deploy/requirements.txt ./
RUN python3 -m venv /opt/build \
    && /opt/build/bin/pip install --no-cache-dir --no-deps --only-binary :all: --requirement requirements-build.txt
RUN python3 -m venv /opt/hustings \
    && /opt/hustings/bin/pip install --no-cache-dir --no-deps --only-binary :all: --requirement requirements.txt

COPY . .
# A compiler that fails leaves an engine that works slowly, so the last command insists on a compiled one.
RUN /opt/build/bin/pip wheel --no-cache-dir --no-deps --no-build-isolation --wheel-dir wheels . \
    && /opt/hustings/bin/pip install --no-cache-dir --no-index --find-links wheels 'hustings[postgres]' \
    && /opt/hustings/bin/python -I -c 'import hustings; assert hustings.compiled'


FROM python
RUN groupadd --gid 10001 hustings \
    && useradd --no-log-init --uid 10001 --gid 10001 --home-dir /var/lib/hustings hustings \
    && install --directory --owner hustings --group hustings --mode 700 /var/lib/hustings
COPY --from=build /opt/hustings /opt/hustings

# `serve` refuses this HUSTINGS_LISTEN until it is given a certificate, or HUSTINGS_INSECURE.
# HUSTINGS_TOKENS is a folder, and no secret.
# hadolint ignore=DL3064
ENV PATH=/opt/hustings/bin:$PATH \
    HUSTINGS_DATA=/var/lib/hustings/data \
    HUSTINGS_TOKENS=/var/lib/hustings/tokens \
    HUSTINGS_LISTEN=0.0.0.0:50051 \
    HUSTINGS_HTTP=0.0.0.0:8080 \
    HUSTINGS_PROBES=0.0.0.0:8081
USER 10001:10001
WORKDIR /var/lib/hustings
EXPOSE 50051 8080 8081
ENTRYPOINT ["tini", "--", "hustings"]
CMD ["serve"]
