# docs/guides/container.md says how to build and run it.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS python
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3 tzdata \
    && rm -rf /var/lib/apt/lists/*

FROM python AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv
COPY pyproject.toml README.md LICENSE /source/
COPY athenad /source/athenad
RUN python3 -m venv /opt/athenad && /opt/athenad/bin/pip install --no-cache-dir /source

FROM python
COPY --from=build /opt/athenad /opt/athenad
RUN useradd --uid 10001 --user-group --home-dir /var/lib/athenad athenad \
    && install -d -m 700 -o athenad -g athenad /var/lib/athenad \
    && ln -s /opt/athenad/bin/athenad /usr/local/bin/
# Without a password in the configuration, it reads /run/secrets/password.
ENV ATHENAD_CONFIG=/etc/athenad/athenad.yaml STATE_DIRECTORY=/var/lib/athenad CREDENTIALS_DIRECTORY=/run/secrets
USER 10001:10001
VOLUME /var/lib/athenad
HEALTHCHECK --interval=5m --timeout=1m --start-period=2m CMD ["athenad", "status", "--check"]
STOPSIGNAL SIGTERM
ENTRYPOINT ["athenad"]
CMD ["run", "--stay-up"]
