module example.com/app

go 1.27

require (
	github.com/BurntSushi/toml v1.3.2
	github.com/google/uuid v1.4.0
	github.com/spf13/pflag v1.0.5
)

replace github.com/spf13/pflag => github.com/spf13/pflag v1.0.3
