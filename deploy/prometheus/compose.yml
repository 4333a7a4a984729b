# A service's name resolves to all its containers, so scaled workers are found too.
global: {scrape_interval: 15s, evaluation_interval: 30s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: sectorwire
    dns_sd_configs: [{names: [poll, tag, rebuild, serve], type: A, port: 9470}]
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: job, replacement: sectorwire-$1}
