"""The JSON API. One table of calls gives the routes, the OpenAPI document and an assistant's tools."""
