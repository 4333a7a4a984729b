# For daemons on this machine: prometheus --config.file=deploy/prometheus/local.yml
global: {scrape_interval: 15s, evaluation_interval: 30s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: sectorwire-poll
    static_configs: [{targets: ["127.0.0.1:9471"]}]
  - job_name: sectorwire-tag
    static_configs: [{targets: ["127.0.0.1:9472"]}]
  - job_name: sectorwire-rebuild
    static_configs: [{targets: ["127.0.0.1:9473"]}]
  - job_name: sectorwire-serve
    static_configs: [{targets: ["127.0.0.1:9474"]}]
