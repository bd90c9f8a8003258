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
    ec2 = "http://127.0.0.1:${var.port}"
    sts = "http://127.0.0.1:${var.port}"
  }
}

resource "aws_vpc" "net" {
  cidr_block = "10.8.0.0/16"
}

resource "aws_subnet" "private" {
  vpc_id     = aws_vpc.net.id
  cidr_block = "10.8.1.0/24"
}

resource "aws_security_group" "batch" {
  name   = "batch"
  vpc_id = aws_vpc.net.id
}

resource "aws_instance" "runner" {
  ami             = "ami-12c6146b"
  instance_type   = "t3.small"
  subnet_id       = aws_subnet.private.id
  security_groups = [aws_security_group.batch.id]
}
