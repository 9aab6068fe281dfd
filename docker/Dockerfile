# One image for the portal and its workers. From the repository's root:
#   docker build -f docker/Dockerfile -t xvad .
FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/xvad
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip /opt/xvad/bin/pip install --constraint constraints.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/xvad /opt/xvad
RUN useradd --uid 10001 --create-home xvad && install -d -o xvad -g xvad -m 700 /data /cache
ENV PATH=/opt/xvad/bin:$PATH \
    XVAD_DATA=/data \
    XVAD_LOG=json \
    HF_HOME=/cache/models \
    NUMBA_CACHE_DIR=/cache/kernels \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/xvad
VOLUME ["/data", "/cache"]
EXPOSE 8000
ENTRYPOINT ["xvad"]
CMD ["serve", "--host", "0.0.0.0"]
