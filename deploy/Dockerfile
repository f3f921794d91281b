# The command line. From the project's root: docker build -f deploy/Dockerfile -t gabari .
FROM python:3.12-slim

# To read photos too: --build-arg EXTRAS='[vision]'
ARG EXTRAS=
COPY . /src
RUN pip install --no-cache-dir "/src${EXTRAS}" && useradd --create-home --uid 1000 gabari

USER gabari
WORKDIR /home/gabari
ENV NUMBA_CACHE_DIR=/home/gabari/.cache/numba
ENTRYPOINT ["gabari"]
CMD ["--help"]
