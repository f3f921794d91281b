# The command line. From the project's root: docker build -f deploy/Dockerfile -t gabari .
FROM python:3.12-slim

# To read photos too: --build-arg EXTRAS='[photos]'
ARG EXTRAS=
COPY . /src
RUN pip install --no-cache-dir "/src${EXTRAS}" && install -d -o 1000 -g 1000 /files

# Mount a folder here. Any user who may write to it can run the image.
USER 1000:1000
WORKDIR /files
ENV HOME=/files USER=gabari NUMBA_CACHE_DIR=/files/.cache/numba
ENTRYPOINT ["gabari"]
CMD ["--help"]
