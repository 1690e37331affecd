scrape_configs:
  - job_name: manet
    scrape_interval: 15s
    metrics_path: /monitoring/prometheus/metrics
    static_configs:
      - targets: ["manet:8501"]
