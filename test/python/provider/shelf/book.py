"""The resource and the data source that are both named shelf_book."""

from tf.iface import DataSource, Resource
from tf.schema import Attribute, Schema
from tf.types import List, Map, Number, String


class Book(Resource):
    def __init__(self, provider):
        self.store = provider.store

    @classmethod
    def get_name(cls):
        return "book"

    @classmethod
    def get_schema(cls):
        return Schema(
            # Without a version, the framework warns of an upgrade in every plan.
            version=0,
            attributes=[
                Attribute("id", String(), computed=True),
                Attribute("title", String(), required=True),
                Attribute("author", String(), optional=True),
                Attribute("pages", Number(), optional=True),
                Attribute("tags", List(String()), optional=True),
                Attribute("labels", Map(String()), optional=True),
                Attribute("loan_code", String(), optional=True, sensitive=True),
            ],
        )

    def create(self, ctx, planned):
        return self.store.add(planned)

    def read(self, ctx, current):
        return self.store.get(current["id"])

    def update(self, ctx, current, planned):
        return self.store.put(planned)

    def delete(self, ctx, current):
        self.store.remove(current["id"])

    def import_(self, ctx, id):
        book = self.store.get(id)
        if book is None:
            ctx.diagnostics.add_error("No such book", f"The shelf has no book with the id {id}.")
        return book


class BookLookup(DataSource):
    def __init__(self, provider):
        self.store = provider.store

    @classmethod
    def get_name(cls):
        return "book"

    @classmethod
    def get_schema(cls):
        return Schema(
            attributes=[
                Attribute("id", String(), required=True),
                Attribute("title", String(), computed=True),
                Attribute("pages", Number(), computed=True),
            ],
        )

    def read(self, ctx, config):
        book = self.store.get(config["id"])
        if book is None:
            ctx.diagnostics.add_error("No such book", f"The shelf has no book with the id {config['id']}.", ["id"])
            return None
        return {name: book[name] for name in ("id", "title", "pages")}
