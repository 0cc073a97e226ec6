apiVersion: 1
datasources:
  - name: mpcbench
    uid: mpcbench
    type: grafana-postgresql-datasource
    access: proxy
    editable: false
    url: $MPCBENCH_REPORTING_HOST
    user: $MPCBENCH_REPORTING_USER
    jsonData:
      database: $MPCBENCH_REPORTING_DATABASE
      sslmode: $MPCBENCH_REPORTING_SSLMODE
      postgresVersion: 1500
      # The role is allowed ten.
      maxOpenConns: 6
    secureJsonData:
      # Grafana's image fills a GF_ variable from the file that the same name plus __FILE gives.
      password: $GF_MPCBENCH_REPORTING_PASSWORD
