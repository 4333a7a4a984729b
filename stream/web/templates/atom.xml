<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ origin }}{{ address("/articles.atom", pairs) }}</id>
  <title type="text">Sectorwire: {{ title }}</title>
  <updated>{{ updated.isoformat(timespec="seconds") }}</updated>
  <link rel="self" href="{{ origin }}{{ address('/articles.atom', pairs) }}"/>
  <link rel="alternate" href="{{ origin }}{{ address('/', pairs) }}"/>
  {% for row in found %}
  {% set event = row.event %}
  {% set own = origin|string + path("articles", event.id) %}
  <entry>
    <id>urn:sectorwire:article:{{ event.id|urlencode }}</id>
    <title type="text">{{ event|headline }}</title>
    <link rel="alternate" href="{{ event.url|web_link or own }}"/>
    <link rel="related" href="{{ own }}"/>
    <author><name>{{ event|source_name }}</name></author>
    <published>{{ row.time.isoformat() }}</published>
    <updated>{{ row.time.isoformat() }}</updated>
    {% for sector in event.sectors %}
    <category term="{{ sector.id }}" label="{{ sector.name }}"/>
    {% endfor %}
    <summary type="text">{{ event.text|truncate(500) }}</summary>
  </entry>
  {% endfor %}
</feed>
