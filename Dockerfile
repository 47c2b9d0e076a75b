FROM python:3.11-slim AS build
RUN python -m venv /opt/memweir
COPY . /source
RUN /opt/memweir/bin/pip install --no-cache-dir -c /source/constraints.txt "/source[kafka,server]"

FROM python:3.11-slim
COPY --from=build /opt/memweir /opt/memweir
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 1000 --create-home memweir && install -d -o memweir -m 700 /data /cache
ENV PATH=/opt/memweir/bin:$PATH MEMWEIR_DATA=/data XDG_CACHE_HOME=/cache PYTHONUNBUFFERED=1
USER memweir
WORKDIR /home/memweir
EXPOSE 8765
ENTRYPOINT ["memweir"]
CMD ["serve", "--host", "0.0.0.0"]
