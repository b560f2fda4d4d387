/* Stands in for the application's hook, in a build with -DOG_YIELD=name that has no application. */
void OG_YIELD(void);

__attribute__((weak)) void OG_YIELD(void)
{
}
