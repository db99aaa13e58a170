{# Hugging Face reads this. Left to guess the fields from the first rows, it fails on later ones that have more. #}---
license: "{{ hub_licence }}"
language: [{{ posts_by.lang|join:", " }}]
task_categories: [token-classification]
configs:
- config_name: default
  data_files:{% for split in filled_splits %}
  - {split: {{ split }}, path: {{ split }}.jsonl}{% empty %} []{% endfor %}
dataset_info:
  features:
  - {name: tweet_id, dtype: string}
  - {name: {{ ids_only|yesno:"text_crc32,text" }}, dtype: string}
  - {name: event, dtype: string}
  - {name: created_at, dtype: "timestamp[s, tz=UTC]"}
  - {name: lang, dtype: string}
  - {name: sample, dtype: string}
  - {name: suggestions_shown, dtype: bool}
  - {name: origin, dtype: string}
  - {name: decided_by, dtype: string}
  - name: location_mentions
    list:{% if not ids_only %}
    - {name: text, dtype: string}
    - {name: keyword, dtype: string}{% endif %}
    - {name: type, dtype: string}
    - {name: start_offset, dtype: int64}
    - {name: end_offset, dtype: int64}
    - {name: toponym, dtype: json}
    - {name: status, dtype: string}
    - {name: phase, dtype: int64}
    - {name: confidence, dtype: int64}
    - {name: features, dtype: json}
    - {name: osm_url, dtype: string}
    - {name: osm_json, dtype: json}
---
