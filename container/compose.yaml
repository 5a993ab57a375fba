# Beside this file, put config/athenad.yaml and password. See docs/guides/container.md.
services:
  athenad:
    build:
      context: ..
      dockerfile: Containerfile
    restart: unless-stopped
    init: true
    environment:
      TZ: UTC # yours, such as Europe/Berlin, for the summary and for snoozes
    volumes:
      - ./config:/etc/athenad:ro
      - state:/var/lib/athenad
    secrets:
      - password
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    # Also here, since an image in the OCI format has none.
    healthcheck:
      test: [CMD, athenad, status, --check]
      interval: 5m
      timeout: 1m
      start_period: 2m

volumes:
  state:

secrets:
  password:
    file: ./password
