ARG BASE=python:3.11-slim-bookworm
FROM $BASE AS build

# PyPI's Linux build of torch brings gigabytes of CUDA libraries that dflboard never uses.
# Leave this empty to take torch from pip's usual sources.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/dflboard/bin:$PATH
WORKDIR /src

COPY constraints.txt .
# An old pip rejects packages on PyTorch's index, so pip is upgraded first.
RUN python -m venv --upgrade-deps /opt/dflboard \
    && /opt/dflboard/bin/pip install --no-cache-dir -c constraints.txt ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch

# Optional parts, separated by commas: cluster, tune, stocks, trials, pretrained.
ARG EXTRAS=tune
COPY . .
RUN pip install --no-cache-dir -c constraints.txt ".${EXTRAS:+[$EXTRAS]}"


FROM $BASE

# LightGBM needs the OpenMP runtime.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home dflboard \
    && install -d -o 10001 -m 700 /data
# It stays root's, so the server cannot change its own code. Compiled kernels then go in /data/cache.
COPY --from=build /opt/dflboard /opt/dflboard

ENV PATH=/opt/dflboard/bin:$PATH \
    DFLBOARD_HOME=/data \
    HF_HOME=/data/models \
    DFLBOARD_HOST=0.0.0.0 \
    DFLBOARD_PORT=8501
USER 10001
WORKDIR /home/dflboard
VOLUME /data
EXPOSE 8501

# The server answers on this path whatever its base path and allowed hosts.
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-I", "-c", "import http.client, os, sys; server = http.client.HTTPConnection('127.0.0.1', int(os.environ['DFLBOARD_PORT'])); server.request('GET', '/_stcore/health'); sys.exit(server.getresponse().status != 200)"]

# With no shell in between, SIGTERM reaches dflboard, which queues its runs again and exits.
ENTRYPOINT ["dflboard"]
CMD ["serve"]
