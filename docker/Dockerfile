# Three images: --target web for the web server and the CPU workers, models for the worker of the pretrained
# models, and gpu for Qwen3-VL.

FROM python:3.11-slim-bookworm AS wheel
COPY . /src
RUN python3 -m pip wheel --no-cache-dir --no-deps --wheel-dir /wheels /src


# The devel image has nvcc, with which DeepSpeed compiles its kernels. Its CUDA must be the same as torch's.
FROM nvidia/cuda:13.0.2-devel-ubuntu24.04 AS gpu
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ffmpeg g++ libaio-dev ninja-build python3-dev python3-venv \
 && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /opt/requirements.txt
RUN --mount=from=wheel,source=/wheels,target=/wheels \
    python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir -r /opt/requirements.txt "$(echo /wheels/*.whl)[ml]"
# An empty volume takes the owner of the folder that it is mounted on.
RUN groupadd --gid 10001 longtake && useradd --uid 10001 --gid 10001 --create-home longtake \
 && install -d -o 10001 -g 10001 -m 750 \
      /srv/longtake/data /srv/longtake/media /srv/longtake/secrets /srv/longtake/backups /srv/longtake/models
COPY --chmod=755 docker/longtake /usr/local/bin/
ENV LONGTAKE_DATA=/srv/longtake/data HF_HOME=/srv/longtake/models PATH=$PATH:/opt/venv/bin
USER 10001:10001
WORKDIR /home/longtake
ENTRYPOINT ["longtake"]
CMD ["worker", "gpu"]


FROM python:3.11-slim-bookworm AS web
RUN apt-get update \
 && apt-get install -y --no-install-recommends curl ffmpeg \
 && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /opt/requirements.txt
RUN python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir -r /opt/requirements.txt
RUN --mount=from=wheel,source=/wheels,target=/wheels \
    /opt/venv/bin/pip install --no-cache-dir --no-index /wheels/*.whl
RUN groupadd --gid 10001 longtake && useradd --uid 10001 --gid 10001 --create-home longtake \
 && install -d -o 10001 -g 10001 -m 750 \
      /srv/longtake/data /srv/longtake/media /srv/longtake/secrets /srv/longtake/backups
COPY --chmod=755 docker/longtake docker/make-secrets /usr/local/bin/
ENV LONGTAKE_DATA=/srv/longtake/data
USER 10001:10001
WORKDIR /home/longtake
ENTRYPOINT ["longtake"]
CMD ["serve", "--web-only", "--host", "0.0.0.0", "--port", "8000"]


FROM web AS models
USER root
RUN --mount=from=wheel,source=/wheels,target=/wheels \
    /opt/venv/bin/pip install --no-cache-dir -r /opt/requirements.txt "$(echo /wheels/*.whl)[models]" \
 && install -d -o 10001 -g 10001 -m 750 /srv/longtake/models
ENV LONGTAKE_WEIGHTS=/srv/longtake/models/weights
USER 10001:10001
CMD ["worker", "segment"]
