#import "style/report.typ": *

#show: report.with(
  title: [$pagetitle$],
  footer: [$page-footer$],
  paper: "$papersize$",
  fonts: json("style/fonts.json"),
)

$body$
