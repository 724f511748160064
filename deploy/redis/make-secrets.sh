#!/bin/sh
# Write a new cluster's certificates and password into a new folder.
set -eu

if [ $# -ne 2 ]; then
  echo "usage: $0 HOST FOLDER    (HOST: the name or IPv4 address by which workers reach Redis)" >&2
  exit 1
fi
host=$1
case $host in
  '' | *[!A-Za-z0-9.-]*) echo "error: \`$host\` is not a host's name or an IPv4 address" >&2; exit 1 ;;
  *[!0-9.]*) subject=DNS:$host ;;
  *) subject=IP:$host ;;
esac

umask 077
mkdir -- "$2"
cd -- "$2"

# Its own configuration, since the system's would make every certificate a CA.
cat >openssl.cnf <<END
[req]
distinguished_name = name
[name]
[ca]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[redis]
basicConstraints = critical, CA:FALSE
extendedKeyUsage = serverAuth
authorityKeyIdentifier = keyid
subjectAltName = $subject
END
# The CA's key signs once and is not kept, so nobody can steal it.
trap 'rm -f ca.key redis.csr openssl.cnf' EXIT
for key in ca.key redis.key; do
  openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out $key
done
openssl req -config openssl.cnf -new -x509 -extensions ca -days 3650 -subj '/CN=moonfarm CA' -key ca.key -out ca.crt
openssl req -config openssl.cnf -new -subj '/CN=moonfarm Redis' -key redis.key -out redis.csr
openssl x509 -req -in redis.csr -extfile openssl.cnf -extensions redis -days 3650 \
  -CA ca.crt -CAkey ca.key -set_serial 1 -out redis.crt

password=$(openssl rand -hex 24)
cat >password.conf <<END
requirepass $password
END
cat >broker.env <<END
FARM_BROKER_URL='rediss://:$password@$host:6380/0?ssl_ca_certs=/etc/moonfarm/ca.crt'
END
