# From the clone's root: docker build -f deploy/Dockerfile -t moonfarm .
FROM node:22-bookworm-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3 python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/cache/moonfarm moonfarm

COPY LICENSE README.md pyproject.toml /src/
COPY broker /src/broker
COPY deploy /src/deploy
COPY farm /src/farm
COPY worker /src/worker
RUN python3 -m venv /opt/moonfarm && /opt/moonfarm/bin/pip install --no-cache-dir /src

ENV FARM_CACHE_DIR=/var/cache/moonfarm
USER 10001
WORKDIR /tmp
ENTRYPOINT ["/opt/moonfarm/bin/farm"]
CMD ["worker"]
