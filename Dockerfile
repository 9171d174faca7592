FROM python:3.11-slim AS build
# For the local embedding model: --build-arg EXTRAS=semantic
ARG EXTRAS=""
COPY . /source
RUN python -m venv /opt/memory-admin \
    && /opt/memory-admin/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source${EXTRAS:+[$EXTRAS]}"

FROM python:3.11-slim
COPY --from=build /opt/memory-admin /opt/memory-admin
RUN useradd --uid 10001 --create-home memory-admin \
    && install --directory --owner memory-admin --mode 700 /data/home /data/ledger
ENV PATH=/opt/memory-admin/bin:$PATH MEMORY_ADMIN_HOME=/data/home MEMORY_ADMIN_LEDGER=/data/ledger
USER 10001
VOLUME ["/data/home", "/data/ledger"]
EXPOSE 8000
ENTRYPOINT ["memory-admin"]
CMD ["serve", "--host", "0.0.0.0"]
