terraform {
  required_providers {
    vault = { source = "registry.terraform.io/hashicorp/vault", version = "5.8.0" }
  }
}

variable "port" {
  default = 17420
}

provider "vault" {
  address          = "http://127.0.0.1:${var.port}"
  token            = "test-root-token"
  skip_child_token = true
}

resource "vault_mount" "queue" {
  path = "queue"
  type = "rabbitmq"
}

resource "vault_rabbitmq_secret_backend_role" "worker" {
  backend = vault_mount.queue.path
  name    = "worker"

  dynamic "vhost" {
    for_each = ["orders", "billing", "mail", "audit"]
    content {
      host      = vhost.value
      configure = ""
      read      = ".*"
      write     = "${vhost.value}-.*"
    }
  }
}
