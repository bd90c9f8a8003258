"""The provider's own settings, and the list of its types."""

from tf.iface import Provider
from tf.schema import Attribute, Schema
from tf.types import String

from shelf.book import Book, BookLookup
from shelf.store import Store


class ShelfProvider(Provider):
    def __init__(self):
        # Core validates resources before it configures the provider, and they have no store until then.
        self.store: Store | None = None

    def full_name(self):
        return "example.com/tfwire/shelf"

    def get_model_prefix(self):
        return "shelf_"

    def get_provider_schema(self, diags):
        return Schema(attributes=[Attribute("directory", String(), required=True)])

    def validate_config(self, diags, config):
        if config["directory"] == "":
            diags.add_error("Empty directory name", "Name the directory that holds the books.", ["directory"])

    def configure_provider(self, diags, config):
        self.store = Store(config["directory"])

    def get_resources(self):
        return [Book]

    def get_data_sources(self):
        return [BookLookup]
