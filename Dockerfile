FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src ./src
RUN python -m venv /opt/tallystick \
    && /opt/tallystick/bin/pip install --no-cache-dir --constraint constraints.txt ".[cluster]"

FROM python:3.11-slim
# The embedded model's library needs OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 1000 --create-home tally \
    && install -d -o tally -g tally /data /data/home /data/workspace /data/cache
COPY --from=build /opt/tallystick /opt/tallystick
ENV PATH=/opt/tallystick/bin:$PATH \
    TALLY_HOME=/data/home \
    AGENT_WORKSPACE=/data/workspace \
    XDG_CACHE_HOME=/data/cache
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["tally"]
CMD ["serve", "--host", "0.0.0.0"]
