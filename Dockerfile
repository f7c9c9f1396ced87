FROM python:3.11-slim

# XGBoost needs the OpenMP runtime.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt
COPY . /source/
RUN pip install --no-cache-dir --no-deps /source \
    && useradd --create-home --uid 1000 slopeasset \
    && install -d -o slopeasset -m 700 /data

USER slopeasset
WORKDIR /home/slopeasset
ENV SLOPEASSET_DATA_DIR=/data PYTHONUNBUFFERED=1 OMP_NUM_THREADS=1
# The solver is compiled now, so that no request waits for it.
RUN python -c "from scoring.engine.stability.analysis import warm_up; warm_up()"
VOLUME /data
EXPOSE 8000
CMD ["slopeasset", "serve", "--host", "0.0.0.0"]
