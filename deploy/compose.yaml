# A cluster on one machine. Its Redis has no TLS, so both ports are published on loopback only.
# It needs FARM_REDIS_PASSWORD (letters and digits: it goes into a URL) and FARM_MONITOR_PASSWORD.
name: moonfarm

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-broker: &broker
  FARM_BROKER_URL: redis://:${FARM_REDIS_PASSWORD:?set it to the output of openssl rand -hex 24}@redis:6379/0

x-farm: &farm
  <<: *confined
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  depends_on:
    redis:
      condition: service_healthy

services:
  redis:
    <<: *confined
    image: redis:7.4
    user: redis
    environment:
      REDISCLI_AUTH: ${FARM_REDIS_PASSWORD:?set it to the output of openssl rand -hex 24}
    # The settings go through standard input, because anyone can read a command line.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        bind 0.0.0.0
        port 6379
        requirepass "$$REDISCLI_AUTH"
        dir /data
        appendonly yes
        save ""
        END
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]

  worker:
    <<: *farm
    command: [worker, --jobs, "${FARM_JOBS:-1}"]
    environment: *broker
    # Samples are built and run there.
    tmpfs: ["/tmp:exec,mode=1777"]
    volumes: ["cache:/var/cache/moonfarm"]
    pids_limit: 4096
    stop_grace_period: 1m

  monitor:
    <<: *farm
    command: [monitor, --address, 0.0.0.0, --port, "5555"]
    environment:
      <<: *broker
      FARM_MONITOR_PASSWORD: ${FARM_MONITOR_PASSWORD:?set it to a password for Flower}
    tmpfs: ["/tmp:mode=1777"]
    ports: ["127.0.0.1:5555:5555"]

volumes:
  redis:
  cache:
