terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws", version = "6.46.0" }
  }
}

variable "port" {
  default = 17450
}

provider "aws" {
  region                      = "us-east-1"
  access_key                  = "dummy"
  secret_key                  = "dummy-secret"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  skip_region_validation      = true
  max_retries                 = 5 # On a busy machine, a connection to moto now and then breaks off.

  endpoints {
    secretsmanager = "http://127.0.0.1:${var.port}"
    sts            = "http://127.0.0.1:${var.port}"
  }
}

resource "aws_secretsmanager_secret" "mailer" {
  name = "shop/mailer"
}
