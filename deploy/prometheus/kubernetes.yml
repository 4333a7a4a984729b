# For a Prometheus in the cluster that may list pods.
global: {scrape_interval: 15s, evaluation_interval: 30s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: sectorwire
    kubernetes_sd_configs:
      - role: pod
        selectors: [{role: pod, label: app.kubernetes.io/name=sectorwire}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: metrics-.+, action: keep}
      - {source_labels: [__meta_kubernetes_pod_container_name], target_label: job, replacement: sectorwire-$1}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
