#import "style/report.typ": *

#show: report.with(
  title: [$report-title$],
  footer: [$page-footer$],
  id: [$report-id$],
  paper: "$papersize$",
  fonts: json("style/fonts.json"),
)

$body$
