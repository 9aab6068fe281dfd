"""Many rows, quickly."""


def copies(row, *changes: dict) -> list:
    values = {f.attname: getattr(row, f.attname) for f in row._meta.fields if f.name != "id"}
    return type(row).objects.bulk_create([type(row)(**values | change) for change in changes], 500)
