<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
<channel>
  <title>{{ name }} (fiction)</title>
  <link>{{ base }}{{ paper }}/</link>
  <description>Invented news for the Sectorwire demo</description>
  <language>en</language>
  {%- for item in stories %}
  <item>
    <title>{{ item.title }}</title>
    <link>{{ base }}{{ item.path }}?utm_source=rss</link>
    <guid>{{ base }}{{ item.path }}</guid>
    <pubDate>{{ times[item] | rfc822 }}</pubDate>
    <description>{{ item.paragraphs[0] | truncate(140) }}</description>
  </item>
  {%- endfor %}
</channel>
</rss>
