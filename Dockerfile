FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 SADC_DATA_DIR=/data

# The libraries come first, so that a change to SADC does not install them again.
COPY requirements/run.txt /source/requirements/run.txt
RUN pip install --requirement /source/requirements/run.txt
COPY . /source
RUN pip install --no-deps /source

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --create-home --uid 10001 sadc \
    && install --directory --owner sadc --group sadc --mode 700 /data /data/files /home/sadc/.cache /home/sadc/.keras
USER sadc
WORKDIR /home/sadc

EXPOSE 8000
CMD ["sadc", "serve", "--host", "0.0.0.0"]
