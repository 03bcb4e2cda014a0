FROM python:3.14.8-slim-trixie

# LightGBM and XGBoost link against OpenMP.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home climops \
    && install -d -o climops -g climops /data

WORKDIR /app
COPY pyproject.toml constraints.txt README.md ./
COPY climops climops
COPY flows flows
COPY deployments deployments
RUN pip install --no-cache-dir -c constraints.txt '.[tournament]'

ENV CLIMOPS_HOME=/data \
    PREFECT_HOME=/data/prefect \
    DO_NOT_TRACK=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false
USER 1000
VOLUME /data
CMD ["climops", "serve"]
