# From the top of the checkout: docker build -f deploy/Dockerfile -t sectorwire .
FROM python:3.13-slim AS base
ENV PATH=/opt/sectorwire/bin:$PATH XDG_CACHE_HOME=/opt/sectorwire/cache

FROM base AS build
# The install compiles the modules that tagging spends its time in.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY deploy/build_hook.py deploy/compile.py deploy/
COPY classifier classifier
COPY stream stream
RUN python -m venv /opt/sectorwire && /opt/sectorwire/bin/pip install --no-cache-dir ".[s3,parquet]"
# The starter model and spaCy's pipeline go into the cache now, so that nothing is fetched or compiled later.
COPY deploy/fill_cache.py /usr/local/bin/
RUN /opt/sectorwire/bin/python /usr/local/bin/fill_cache.py && chmod -R a+rX /opt/sectorwire

FROM base
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data sectorwire \
    && install -d -o sectorwire -g sectorwire -m 700 /data
COPY --from=build /opt/sectorwire /opt/sectorwire
ENV SECTORWIRE_HOME=/data SECTORWIRE_METRICS_HOST=0.0.0.0 MPLCONFIGDIR=/tmp/matplotlib
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080 9471 9472 9473 9474
ENTRYPOINT ["sectorwire"]
CMD ["run"]
