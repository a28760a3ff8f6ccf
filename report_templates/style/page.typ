#import "style/report.typ": *

#show: report.with(
  title: [$report-title$],
  footer: [$page-footer$],
  paper: "$papersize$",
  fonts: json("style/fonts.json"),
)

$body$
